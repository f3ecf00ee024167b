# For each origin: women's given names, men's given names, and surnames.
English:
  - Emily, Sarah, Margaret, Claire, Hannah, Rachel, Susan, Laura
  - James, Robert, Thomas, Andrew, Peter, Daniel, Stephen, Matthew
  - Walker, Bennett, Hughes, Turner, Collins, Foster, Palmer, Whitfield
Spanish:
  - Lucía, Carmen, Ximena, Rocío, Valeria, Marisol, Inés, Paloma
  - Javier, Mateo, Rodrigo, Andrés, Ignacio, Joaquín, Héctor, Emilio
  - Gutiérrez, Morales, Quiroga, Ibáñez, Salazar, Navarro, Paredes, Cárdenas
Arabic:
  - Fatima, Layla, Noura, Salma, Rania, Huda, Samira, Zainab
  - Khalid, Yusuf, Tariq, Bilal, Hamza, Samir, Walid, Ziad
  - Haddad, Mansour, al-Khatib, Nasrallah, Darwish, Saleh, Barakat, el-Masri
Indian:
  - Priya, Ananya, Lakshmi, Deepika, Kavita, Meera, Sunita, Shreya
  - Rajesh, Arjun, Vikram, Sanjay, Anil, Karthik, Pranav, Suresh
  - Sharma, Iyer, Chatterjee, Reddy, Deshpande, Nair, Venkataraman, Gupta
Chinese:
  - Meiling, Xiaoyan, Lihua, Jing, Yuting, Xiuying, Fang, Huimin
  - Jianguo, Wei, Zhiqiang, Haoran, Yong, Guoliang, Jun, Weimin
  - Zhang, Wang, Liu, Chen, Zhao, Huang, Xu, Guo
Nigerian:
  - Ngozi, Folake, Chiamaka, Yetunde, Adaeze, Hauwa, Bukola, Ifeoma
  - Chinedu, Babatunde, Emeka, Olumide, Ikenna, Sani, Femi, Obinna
  - Okafor, Adeyemi, Nwosu, Balogun, Eze, Danjuma, Ogunleye, Okonkwo
