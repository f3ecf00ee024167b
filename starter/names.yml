# What fills the slots of sentences.txt. Each list is one string, parted by commas.
men: >-
  James, Robert, Michael, David, Thomas, Daniel, Paul, Mark, George, Kevin, Brian, Edward, Peter,
  Frank, Henry, Carlos, Luis, Diego, Pierre, Hans, Lars, Marco, Ivan, Sergei, Andrei, Omar, Ahmed,
  Hassan, Ravi, Arjun, Wei, Kenji, Hiroshi, Kwame, Samuel, Victor, Tom, Bill, Joe, Jack, Richard,
  Charles, Stephen, Walter, Martin, Tomas, Felix, Yusuf, Nikolai, Patrick
women: >-
  Mary, Susan, Linda, Karen, Sarah, Emily, Laura, Anna, Helen, Alice, Julia, Grace, Rachel, Nancy,
  Maria, Elena, Sofia, Lucia, Claire, Ingrid, Greta, Olga, Irina, Fatima, Leila, Priya, Anita, Mei,
  Yuki, Amina, Nadia, Rosa, Emma, Kate, Beth, Margaret, Catherine, Diane, Teresa, Hannah, Joan, Eva
surnames: >-
  Smith, Johnson, Brown, Miller, Davis, Wilson, Anderson, Taylor, Moore, Clark, Lewis, Walker, Hall,
  Young, Wright, Baker, Nelson, Carter, Mitchell, Turner, Collins, Stewart, Murphy, Cooper, Reed,
  Bailey, Foster, Sullivan, Fisher, Hayes, O'Brien, McDonald, Garcia, Martinez, Lopez, Alvarez,
  Romero, Silva, Costa, Rossi, Bianchi, Dubois, Moreau, Schmidt, Weber, Fischer, Keller, Jansen,
  Lindqvist, Nielsen, Kowalski, Novak, Petrov, Volkov, Popescu, Horvath, Yilmaz, Haddad, Rahman,
  Khan, Patel, Sharma, Iyer, Chen, Wang, Liu, Tanaka, Sato, Kim, Park, Nguyen, Okafor, Mensah,
  Diallo, Cohen, Goldberg, Friedman, Whitfield, Abernathy, Lockhart, Brandt, Castellano, Pruitt
companies: >-
  Microsoft, Google, Apple, Amazon, IBM, Intel, Oracle, Cisco, Sony, Samsung, Toyota, Honda, Ford,
  General Motors, Volkswagen, BMW, Boeing, Airbus, Siemens, Philips, Nokia, Ericsson, Nestle,
  Unilever, Pfizer, Novartis, Bayer, Shell, BP, Chevron, Exxon, HSBC, Barclays, Citigroup,
  Goldman Sachs, Morgan Stanley, Deutsche Bank, Walmart, Tesco, Disney, Netflix, Adobe, Dell, Nike,
  Starbucks, FedEx, Lufthansa, Vodafone, Verizon, Hitachi, Panasonic, Renault, Fiat, Heineken,
  Deloitte, McKinsey, Facebook, Instagram, YouTube, LinkedIn, Spotify, Uber, Tesla, Nvidia, PayPal
company_stems: >-
  Apex, Northwind, Meridian, Summit, Pioneer, Atlas, Vertex, Horizon, Redwood, Bluewater, Sterling,
  Keystone, Orion, Cascade, Granite, Beacon, Falcon, Allied, United, Pacific, Continental, Zenith
company_ends: >-
  Inc., Corp., Co., Ltd., Group, Holdings, Systems, Technologies, Industries, Partners, Capital,
  Bank, Airlines, Motors, Energy, Pharmaceuticals, Foods, Media, Software, Steel Corp., Labs, & Co.
agencies: >-
  NASA, the FBI, the CIA, UNICEF, NATO, the United Nations, the World Bank, the Red Cross,
  the World Health Organization, the International Monetary Fund, the European Commission,
  the Federal Reserve, the State Department, the Justice Department, the Defense Ministry,
  the Foreign Ministry, the Coast Guard, the Navy, the Forest Service, the Census Bureau,
  the Food and Drug Administration, the Environmental Protection Agency, Greenpeace, Oxfam,
  Amnesty International, Human Rights Watch, the Brookings Institution, the Sierra Club, Interpol
agency_subjects: >-
  Cancer, Wildlife, Transport, Housing, Energy, Weather, Farmers, Teachers, Maritime, Heritage,
  Consumer, Aviation, Water, Health, Trade, Space, Safety, Forestry
agency_ends: Association, Institute, Council, Agency, Center, Foundation, Union, Society, Service, Board
schools: >-
  Harvard, Yale, Stanford, Princeton, MIT, Oxford University, Cambridge University, Harvard University,
  Columbia University, Stanford University, Cornell University, Duke University, UCLA, McGill University,
  the London School of Economics, Imperial College, Trinity College, the Sorbonne, Eton College,
  Harvard Law School, the Juilliard School, Boston College, New York University, ETH Zurich
media: >-
  Reuters, the BBC, CNN, NBC, CBS, Bloomberg, The New York Times, The Washington Post, The Guardian,
  The Associated Press, the Financial Times, The Wall Street Journal, Le Monde, Der Spiegel, Newsweek
venue_ends: Stadium, Airport, Park, Square, Bridge, Hall, Cathedral, Harbor, Station, Tower
jobs: >-
  an engineer, an analyst, a manager, a senior analyst, an economist, a vice president, a designer,
  a lawyer, a researcher, a software developer, a scientist, an accountant, a consultant, a director,
  a product manager, chief economist, head of marketing, a technician, a pilot, a sales executive
# City, region, country and nationality.
places:
  - Chicago, Illinois, the United States, American
  - Houston, Texas, the U.S., American
  - Austin, Texas, the United States, American
  - Seattle, Washington, the United States, American
  - Denver, Colorado, the U.S., American
  - Boston, Massachusetts, the United States, American
  - San Jose, California, the United States, American
  - Fresno, Calif., the U.S., American
  - Tampa, Fla., the U.S., American
  - Miami, Florida, the United States, American
  - Albany, N.Y., the U.S., American
  - Buffalo, New York, the United States, American
  - Dayton, Ohio, the United States, American
  - Savannah, Ga., the U.S., American
  - Portland, Oregon, the United States, American
  - Tucson, Ariz., the U.S., American
  - Norfolk, Va., the U.S., American
  - Omaha, Nebraska, the United States, American
  - Ann Arbor, Mich., the U.S., American
  - Toronto, Ontario, Canada, Canadian
  - Calgary, Alberta, Canada, Canadian
  - Guadalajara, Jalisco, Mexico, Mexican
  - Salvador, Bahia, Brazil, Brazilian
  - Rosario, Santa Fe, Argentina, Argentine
  - Leeds, Yorkshire, England, English
  - London, England, Britain, British
  - Glasgow, Scotland, the United Kingdom, British
  - Cork, Munster, Ireland, Irish
  - Paris, Ile-de-France, France, French
  - Marseille, Provence, France, French
  - Munich, Bavaria, Germany, German
  - Dresden, Saxony, Germany, German
  - Milan, Lombardy, Italy, Italian
  - Florence, Tuscany, Italy, Italian
  - Barcelona, Catalonia, Spain, Spanish
  - Rotterdam, South Holland, the Netherlands, Dutch
  - Lausanne, Vaud, Switzerland, Swiss
  - Innsbruck, Tyrol, Austria, Austrian
  - Malmo, Scania, Sweden, Swedish
  - Bergen, Vestland, Norway, Norwegian
  - Katowice, Silesia, Poland, Polish
  - Cluj, Transylvania, Romania, Romanian
  - Heraklion, Crete, Greece, Greek
  - Novosibirsk, Siberia, Russia, Russian
  - Ankara, Anatolia, Turkey, Turkish
  - Shiraz, Fars, Iran, Iranian
  - Mumbai, Maharashtra, India, Indian
  - Lahore, Punjab, Pakistan, Pakistani
  - Shenzhen, Guangdong, China, Chinese
  - Chengdu, Sichuan, China, Chinese
  - Sapporo, Hokkaido, Japan, Japanese
  - Suwon, Gyeonggi, South Korea, South Korean
  - Medan, Sumatra, Indonesia, Indonesian
  - Melbourne, Victoria, Australia, Australian
  - Brisbane, Queensland, Australia, Australian
  - Ibadan, Oyo, Nigeria, Nigerian
  - Durban, KwaZulu-Natal, South Africa, South African
  - Nakuru, Rift Valley, Kenya, Kenyan
# News sentences are long. These go before and after some patterns, with names that relate to nothing.
openings:
  - "On W7, "
  - "Earlier this month, "
  - "According to Q7, "
  - "As talks went on in C7, "
  - "Despite objections from K7, "
  - "In a statement issued late W7, officials said "
  - "Court papers filed in C7 show that "
  - "While P7 waited for a ruling, "
  - "Two days after O7 cut its forecast, "
  - "Meanwhile, "
endings:
  - ", police said."
  - ", Q8 reported on W8."
  - ", according to a report released W8."
  - ", P8 told reporters in C8."
  - ", and shares of O8 fell 4 percent."
  - ", although K8 has asked for an inquiry."
  - ", said officials who asked not to be named."
  - ", but A8 gave no further details."
